# The test tools that every exercise's package.json names. Node finds them in / from any folder.
FROM agent-lab-base
RUN mkdir /tmp/tools && cd /tmp/tools \
 && npm install --no-audit --no-fund --ignore-scripts \
      @babel/core@7 @exercism/babel-preset-javascript@0.2.1 babel-jest@29 core-js@3.37.1 jest@29 \
 && mv node_modules / && cd / && rm -rf /tmp/tools /root/.npm
ENV PATH=$PATH:/node_modules/.bin NPM_CONFIG_UPDATE_NOTIFIER=false
