# The -web packages are Debian's recent Rust.
FROM agent-lab-base
RUN apt-get update && apt-get install -y --no-install-recommends cargo-web gcc libc6-dev rustc-web \
 && rm -rf /var/lib/apt/lists/*
ENV CARGO_HOME=/var/cache/cargo CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback
