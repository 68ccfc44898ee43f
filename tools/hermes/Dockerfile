FROM agent-lab-base
ARG VERSION
RUN python3 -m venv /opt/hermes \
 && /opt/hermes/bin/pip install --no-cache-dir "hermes-agent[mcp]==$VERSION" \
 && ln -s /opt/hermes/bin/hermes /usr/local/bin/hermes
RUN HOME=/tmp hermes chat --help >/dev/null && find /tmp -mindepth 1 -delete
