import pytest


@pytest.fixture(autouse=True, scope="session")
def receipts_of_saved_files_stay_out_of_the_home_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield
