FROM agent-lab-base
ARG VERSION
RUN npm install --global --no-audit --no-fund --cache /tmp/npm "@anthropic-ai/claude-code@$VERSION" && rm -rf /tmp/*
RUN HOME=/tmp claude --version && find /tmp -mindepth 1 -delete
