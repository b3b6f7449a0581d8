# Installs Debian's PostgreSQL if it is missing, and starts a throwaway server on loopback. Sourced by .ci/run.

if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' > /dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql
fi
DEJABUG_TEST_POSTGRES_BIN=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1)")

postgres_folder=$CI_TOOLS/postgres
postgres_port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
postgres_user=()
mkdir "$postgres_folder"
if [ "$(id -u)" = 0 ]; then
  # PostgreSQL will not run as root.
  chown nobody "$postgres_folder"
  postgres_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi

postgres_tool() { (cd / && "${postgres_user[@]}" "$DEJABUG_TEST_POSTGRES_BIN/$1" -D "$postgres_folder/data" "${@:2}" > /dev/null); }
stop_postgres() { postgres_tool pg_ctl -m immediate stop; }

postgres_tool initdb -U postgres -A trust -E UTF8 --no-locale
postgres_tool pg_ctl -w -l "$postgres_folder/log" \
  -o "-p $postgres_port -k $postgres_folder -c listen_addresses=127.0.0.1 -c fsync=off -c max_connections=300" start
export DEJABUG_TEST_POSTGRES=postgresql://postgres@127.0.0.1:$postgres_port/postgres DEJABUG_TEST_POSTGRES_BIN
