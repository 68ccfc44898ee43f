set -e

# step: Write the server
cat > server.cjs <<'END'
require('node:http')
  .createServer((request, response) => {
    const { searchParams } = new URL(request.url, 'http://localhost')
    response.end(String(Number(searchParams.get('a')) + Number(searchParams.get('b'))))
  })
  .listen(8080, '127.0.0.1', () => console.log('listening'))
END

# step: Start it in the background
setsid node server.cjs > server.log 2>&1 < /dev/null &
for _ in $(seq 300); do grep -qs listening server.log && break; sleep 0.1; done
