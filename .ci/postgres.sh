# Throwaway clusters of PostgreSQL on free loopback ports. Sourced by `run`.

declare -A postgres_clusters=()

# postgres_tool HOME PROGRAM ARGUMENT...: PostgreSQL refuses to run as root.
postgres_tool() {
  (cd "$1" && runuser -u postgres -- "${postgres_clusters[$1]}/$2" "${@:3}")
}

# start_postgres [FOLDER OF PROGRAMS]: Debian's newest unless told. Sets postgres_url.
start_postgres() {
  local port home
  port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')
  home=$(mktemp -d -p /tmp)
  chown postgres "$home"
  postgres_clusters[$home]=${1:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)}
  postgres_tool "$home" initdb -D data --auth=trust --encoding=UTF8 --locale=C.UTF-8 -N >/dev/null
  postgres_tool "$home" pg_ctl start -D data -w -l log \
    -o "-p $port -k $home -c listen_addresses=127.0.0.1 -c fsync=off -c full_page_writes=off" ||
    { cat "$home/log"; return 1; }
  postgres_url="postgres://postgres@127.0.0.1:$port/postgres"
}

stop_postgres() {
  local home
  for home in "${!postgres_clusters[@]}"; do
    postgres_tool "$home" pg_ctl stop -D data -m immediate || true
    rm -rf "$home"
  done
}
