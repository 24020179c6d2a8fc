FROM node:22-alpine AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && npm run build

# A second install from the same lock file, without the tools and the workspaces' sources.
FROM node:22-alpine AS modules
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts --omit=dev --omit=optional --workspaces=false && npm cache clean --force

FROM node:22-alpine
ENV NODE_ENV=production
WORKDIR /app
COPY --from=modules /src/node_modules node_modules
COPY --from=build /src/package.json ./
COPY --from=build /src/dist dist
COPY --from=build /src/migrations migrations
RUN mkdir data && chown node:node data
USER node
ENTRYPOINT ["node", "dist/mcp-trust.js"]
CMD ["run", "--bind", "0.0.0.0"]
