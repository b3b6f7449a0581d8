"""GitCode and AtomGit: webhooks in the shape of GitLab's, and API v5 in the shape of Gitee's."""
