"""Which tests `make test` leaves to `make test-slow`. A test can also ask for that, with `pytest.mark.slow`."""

SLOW_FOLDERS = {"faults", "real_forges"}
# These start processes, or train a model in each test.
SLOW_FILES = ("dashboard/test_demo.py", "forges/test_workflow_run.py", "service/test_models.py", "test_retraining.py")
ON_EVERY_FORGE = {"test_clients.py", "test_webhooks.py"}


def is_slow(item):
    folder, chosen = item.path.parent.name, item.callspec.params if hasattr(item, "callspec") else {}
    if folder in SLOW_FOLDERS or item.path.as_posix().endswith(SLOW_FILES) or "browser" in item.fixturenames:
        return True
    if chosen.get("environment") == "postgresql" and folder != "store":
        return True
    # Elsewhere one forge will do, unless the test names its own.
    names_its_forge = any(mark.args[0] == "forge" for mark in item.iter_markers("parametrize"))
    return chosen.get("forge", "github") != "github" and not (names_its_forge or item.path.name in ON_EVERY_FORGE)
