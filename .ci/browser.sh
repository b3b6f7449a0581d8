# shellcheck shell=bash
# Sourced by .ci/run. Installs Debian's Chromium if there is none, and the accessibility scanner under $CI_TOOLS.

if ! command -v chromium > /dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core
fi

# Node.js is the one that forges.sh installed.
PATH="$(dirname "$DEJABUG_TEST_NODE"):$PATH" npm install --prefix "$CI_TOOLS/browser" \
  --ignore-scripts --no-audit --no-fund axe-core@4.14.1
export DEJABUG_TEST_AXE="$CI_TOOLS/browser/node_modules/axe-core/axe.min.js"
