# %% [markdown]
# # A tour
#
# Write down an algorithm and a problem once. Every tool takes that pair.
#
# This file is a jupytext notebook. As a plain script it shows neither figures nor the values of its cells.

# %%
import numpy as np

import sim
import theory
from theory import EA, RLS, Free, Jump, LeadingOnes, OneMax
from theory.symbols import i, log, n

T = theory.runtime(EA(), OneMax(100))
T

# %% [markdown]
# The same questions have answers in floats, to any number of digits, and exactly.

# %%
print(T.sf(3000), T.ppf([0.05, 0.5, 0.95]))
print(theory.runtime(EA(), Jump(100, 8)).digits(30).mean())
theory.runtime(EA(1 / (i + 1)), LeadingOnes(n))

# %% [markdown]
# The simulator shares no probability code with the solvers, so their agreement is evidence.

# %%
comparison = sim.compare(sim.run(EA(), OneMax(100), runs=10_000, seed=1, engine="step"), T)
assert comparison.agrees
comparison.plot()
comparison

# %% [markdown]
# A sweep gives exact curves and simulated points in one table.

# %%
lengths = np.geomspace(10, 1000, 7).round()
table = sim.sweep([RLS(), EA(), EA(2 / n)], OneMax(n), {"n": lengths}, runs=300, seed=1)
sim.plot_sweep(table, scale=n * log(n))
table[["algorithm", "n", "source", "mean", "low", "high"]].head()

# %% [markdown]
# Leave a hole in the algorithm, and the best rate fills it.

# %%
best = theory.optimize(EA(Free()), Jump(30, 3))
best.plot()
best
