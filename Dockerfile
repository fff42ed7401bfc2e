FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN node scripts/prepare.mjs && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git openssh-client ripgrep tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /app/package.json /app/package.json
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/db/migrations /app/db/migrations
COPY --from=build /app/cli/demo/sample /app/cli/demo/sample
RUN ln -s /app/dist/cli/main.js /usr/local/bin/oxfleet && install -d -o node -g node -m 700 /data
# By number, since Kubernetes cannot tell from a name that it is not root.
USER 1000:1000
# The data folder is .oxfleet in here.
WORKDIR /data
VOLUME /data
ENTRYPOINT ["tini", "--", "oxfleet"]
CMD ["--help"]
