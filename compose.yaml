# Put your own service on the network `moderation`, with the same secret. It reaches EdgeVeil at
# http://edgeveil:8477, and nothing else does. See docs/server.md.
services:
  edgeveil:
    build:
      context: .
      dockerfile: Containerfile
    environment:
      EDGEVEIL_TOKEN_FILE: /run/secrets/edgeveil_token
    secrets: [edgeveil_token]
    networks: [moderation]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

networks:
  moderation:
    internal: true

secrets:
  edgeveil_token:
    file: ./secrets/edgeveil.token
