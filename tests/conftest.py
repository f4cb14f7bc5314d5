import pytest


@pytest.fixture(scope="session", autouse=True)
def a_lock_for_each_worker(tmp_path_factory):
    """No test judges a speed, so none need wait for another worker's, or for the user's runs."""
    lock = tmp_path_factory.mktemp("machine") / "lock"
    lock.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KEMRIG_LOCK_FILE", str(lock))
        yield
