#!/bin/bash
# usage: codex.sh PORT [agent args...]
# Starts Codex CLI at its prompt, talking to the scripted model. Adds to the config in $HOME: use a throwaway one.
# RIG_FIRST_RUN=1 leaves the folder-trust dialog in. RIG_CODEX_DAEMON=1 leaves the shared daemon on, as users have it:
# it copies 400 MB into the home and outlives the pane.
set -eu
: "${RIG_SANDBOX:?overwrites config in HOME, so run it through the sandbox script}"
port=$1; shift
config=${CODEX_HOME:-$HOME/.codex}/config.toml
mkdir -p "${config%/*}"
own=$(grep -sv ' # rig$' "$config" || true)
trust="projects.\"$(pwd -P)\""
{
  {
    if [ "${RIG_CODEX_DAEMON:-}" != 1 ]; then
      echo 'features.daemon_auto_start = false'
      echo 'disable_paste_burst = true' # or an Enter that follows a test's fast typing is a newline
    fi
    cat <<TOML
model_provider = "rig"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.rig = { name = "rig", base_url = "http://127.0.0.1:$port/v1" }
TOML
    [[ ${RIG_FIRST_RUN:-} = 1 || $own = *"$trust"* ]] || echo "$trust.trust_level = \"trusted\""
  } | sed 's/$/ # rig/'
  printf '%s\n' "$own"
} > "$config.$$"
mv "$config.$$" "$config"
exec codex "$@"
