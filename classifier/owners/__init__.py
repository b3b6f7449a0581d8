"""Who should look at an issue, and why. `codeowners` reads the file of that name, and `choice` weighs the reasons."""

from classifier.owners.choice import Owner, likely_owner
from classifier.owners.codeowners import PATHS, CodeOwners

__all__ = ["PATHS", "CodeOwners", "Owner", "likely_owner"]
