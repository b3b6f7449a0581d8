"""Pull requests and releases: which change fixes a problem, which release holds it, and whether the reporter has it."""
