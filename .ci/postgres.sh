# A throwaway cluster of Debian's PostgreSQL on a free loopback port. Sourced by `run`.

# PostgreSQL refuses to run as root.
postgres_tool() {
  local programs
  programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
  (cd "$postgres_home" && runuser -u postgres -- "$programs/$1" "${@:2}")
}

# Sets postgres_url.
start_postgres() {
  local port
  port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')
  postgres_home=$(mktemp -d -p /tmp)
  chown postgres "$postgres_home"
  postgres_tool initdb -D data --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync >/dev/null
  postgres_tool pg_ctl start -D data -w -l log \
    -o "-p $port -k $postgres_home -c listen_addresses=127.0.0.1 -c fsync=off" ||
    { cat "$postgres_home/log"; return 1; }
  postgres_url="postgres://postgres@127.0.0.1:$port/postgres"
}

stop_postgres() {
  [[ -n ${postgres_home-} ]] || return 0
  postgres_tool pg_ctl stop -D data -m immediate || true
  rm -rf "$postgres_home"
}
