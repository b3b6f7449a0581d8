"""Which tests `make test` leaves to `make test-slow`. A test can also ask for that, with `pytest.mark.slow`."""

SLOW_FOLDERS = {"faults", "real_forges"}


def is_slow(item):
    folder, chosen = item.path.parent.name, item.callspec.params if hasattr(item, "callspec") else {}
    if folder in SLOW_FOLDERS or "browser" in item.fixturenames:
        return True
    if chosen.get("environment") == "postgresql" and folder != "store":
        return True
    # Outside the forges' contract suite, one forge will do, unless the test names its own.
    names_its_forge = any(mark.args[0] == "forge" for mark in item.iter_markers("parametrize"))
    return chosen.get("forge", "github") != "github" and folder != "forges" and not names_its_forge
