FROM agent-lab-base
ARG VERSION
RUN npm install --global --no-audit --no-fund --cache /tmp/npm "@openai/codex@$VERSION" && rm -rf /tmp/*
RUN HOME=/tmp codex --version && find /tmp -mindepth 1 -delete
