"""A store that holds the sample tracker and its model, without the time that a training takes."""

from bot.base.clock import Clock
from bot.models.retrain import model_format
from bot.store import model_parts, models
from bot.sync.file_import import import_issues
from classifier.settings import no_progress
from tests.support import samples


def store_sample(workspace, name):
    import_issues(workspace.database, workspace.repo(name), samples.TRACKER, no_progress)
    install_sample_model(workspace.database, workspace.repo(name), workspace.config, Clock().now())
    return workspace.repo(name)


def install_sample_model(database, repo, config, now):
    key = model_parts.write(database, samples.trained_model(), Clock())
    stored = {"format": model_format(config.repo(repo.name)), "content_key": key, "figures": samples.model_figures()}
    described = {"issue_count": len(samples.TRACKER), "trained_at": now, "summary": "Installed.", "recipe": {}}
    with database.writing() as db:
        models.add(db, repo, promote=True, **stored, **described)
