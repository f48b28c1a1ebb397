// A small publisher for tests of the command line.
export const MCP = "application/mcp-server-card+json";
export const ARD = "a.example/.well-known/ard.json";

export const listed = (name, rest = {}, host = "a.example") => ({
  identifier: `urn:air:${host}:${name}`,
  displayName: name,
  type: MCP,
  description: "Weather forecast for any city",
  representativeQueries: [`will it rain, asks ${name}`, "weather tomorrow"],
  data: {
    serverInfo: { name },
    transport: { type: "streamable-http", endpoint: `https://${host}/mcp` },
    tools: [
      {
        name: "getForecast",
        description: "Forecast by city",
        inputSchema: { type: "object", properties: { city: { type: "string" } } },
      },
    ],
  },
  ...rest,
});

export const catalog = (...entries) => ({ entries });
export const names = (entries) => entries.map(({ displayName }) => displayName).sort();
