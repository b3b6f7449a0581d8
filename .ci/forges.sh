# shellcheck shell=bash
# Sourced by .ci/run. Installs under $CI_TOOLS what tests/real_forges runs; the tests start and stop it themselves.

forge_tools="$CI_TOOLS/forges"
micromamba create --yes --quiet --prefix "$forge_tools/env" --channel conda-forge \
  gitea=1.25.5 actionlint shellcheck nodejs=24
# The latest "emulate" on npm is an unrelated package.
PATH="$forge_tools/env/bin:$PATH" npm install --prefix "$forge_tools" --ignore-scripts --no-audit --no-fund \
  emulate@0.12.2 @octokit/webhooks-examples@7.6.1
# Under root, Gitea is run as nobody.
chmod -R a+rX "$forge_tools"

export DEJABUG_TEST_GITEA="$forge_tools/env/bin/gitea"
export DEJABUG_TEST_ACTIONLINT="$forge_tools/env/bin/actionlint"
export DEJABUG_TEST_NODE="$forge_tools/env/bin/node"
export DEJABUG_TEST_NODE_MODULES="$forge_tools/node_modules"
# The action's own install step may fetch packages.
export DEJABUG_TEST_PIP_INSTALL=1
