# An example: put your own repository in, or run `dejabug init OWNER/NAME --force`.
# Secrets live in the environment, never here. docs/configuration.md lists every setting.
forges:
  github:  # any name; its webhook is POST /webhooks/github
    kind: github
    api_url: https://api.github.com
    token_env: GITHUB_TOKEN
    secret_env: GITHUB_WEBHOOK_SECRET

repos:
  github:octo/widgets:
    mode: comment  # "shadow" only logs what it would say
    labels:
      precision: 0.8  # suggest a label only where it is right this often
      apply: false  # true, or patterns such as ["area:*"], to set labels and not just suggest them
