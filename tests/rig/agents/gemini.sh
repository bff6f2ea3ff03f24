#!/bin/bash
# usage: gemini.sh PORT [agent args...]
# Starts Gemini CLI at its prompt, talking to the scripted model. Overwrites config in $HOME: use a throwaway one.
# RIG_FIRST_RUN=1 leaves the folder-trust dialog in.
set -eu
: "${RIG_SANDBOX:?overwrites config in HOME, so run it through the sandbox script}"
port=$1; shift
config=${GEMINI_CLI_HOME:-$HOME}/.gemini
mkdir -p "$config"
# Each file is moved into place, as another copy may be reading it. A test's own settings stay.
cat > "$config/$$" <<'JSON'
{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false}
}
JSON
if [ -e "$config/settings.json" ]; then rm "$config/$$"; else mv "$config/$$" "$config/settings.json"; fi
if [ "${RIG_FIRST_RUN:-}" != 1 ]; then
  printf '{"%s": "TRUST_FOLDER"}\n' "$(pwd -P)" > "$config/$$"
  mv "$config/$$" "$config/trustedFolders.json"
fi
export GEMINI_API_KEY=dummy GOOGLE_GEMINI_BASE_URL="http://127.0.0.1:$port"
exec gemini "$@"
