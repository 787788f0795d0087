"""A claim about runtimes: reading it, and deciding it at each point of a grid."""
