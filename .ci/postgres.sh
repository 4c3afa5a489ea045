# A throwaway cluster of PostgreSQL on a free loopback port. Sourced by `run`.

# PostgreSQL refuses to run as root.
postgres_tool() {
  (cd "$postgres_home" && runuser -u postgres -- "$postgres_programs/$1" "${@:2}")
}

# start_postgres [FOLDER OF PROGRAMS]: Debian's newest unless told. Stops the one before, and sets postgres_url.
start_postgres() {
  local port
  stop_postgres
  postgres_programs=${1:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)}
  port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')
  postgres_home=$(mktemp -d -p /tmp)
  chown postgres "$postgres_home"
  postgres_tool initdb -D data --auth=trust --encoding=UTF8 --locale=C.UTF-8 -N >/dev/null
  postgres_tool pg_ctl start -D data -w -l log \
    -o "-p $port -k $postgres_home -c listen_addresses=127.0.0.1 -c fsync=off" ||
    { cat "$postgres_home/log"; return 1; }
  postgres_url="postgres://postgres@127.0.0.1:$port/postgres"
}

stop_postgres() {
  [[ -n ${postgres_home-} ]] || return 0
  postgres_tool pg_ctl stop -D data -m immediate || true
  rm -rf "$postgres_home"
  postgres_home=
}

# The exchange promises 9.4, and 9.5.3 is the oldest build to be had. A test covers the gap between them.
test_on_oldest_postgres() {
  chmod a+x "$scratch"
  micromamba create -q -y -p "$scratch/postgres" -c conda-forge postgresql=9.5.3
  start_postgres "$scratch/postgres/bin"
  local -x TEST_DATABASE_URL=$postgres_url TEST_SERVER=taxii-server
  npm test -- taxii
  npm run test:wide -- taxii
}
