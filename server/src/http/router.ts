import type { Context, Hono } from "hono";
import { requireBearer, requireReader } from "../access/tokens.js";
import type { Services } from "../services.js";
import { ApiError } from "./errors.js";
import { noContent } from "./respond.js";
import type { Route } from "./route.js";

const PREFLIGHT_HEADERS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "Authorization, Content-Type, *",
  "access-control-max-age": "86400",
};

/** Adds the routes behind their access rules, and for each path a preflight and a 405. */
export function mountRoutes(app: Hono, routes: Route[], services: Services): void {
  for (const route of routes) app.on(route.method, route.path, guarded(route, services));
  for (const path of new Set(routes.map((route) => route.path))) {
    const here = routes.filter((route) => route.path === path);
    const allow = here.flatMap(({ method }) => (method === "GET" ? ["GET", "HEAD"] : method)).join(", ");
    const isRead = here.every(({ access }) => access === "read" || access === "open");
    const preflight = isRead ? { ...PREFLIGHT_HEADERS, "access-control-allow-methods": allow } : {};
    app.all(path, (c) => {
      if (c.req.method === "OPTIONS") return noContent({ allow, ...preflight });
      throw new ApiError(405, `${c.req.method} is not allowed here: use ${allow}`, { headers: { allow } });
    });
  }
}

export function needsToken({ access }: Route, isPrivate: boolean): boolean {
  return access === "admin" || access === "register" || (isPrivate && access !== "open");
}

function guarded(route: Route, services: Services): Route["handle"] {
  const { access, handle } = route;
  if (access === "register" || !needsToken(route, services.settings.private)) return handle;
  return async (c: Context) => {
    if (access === "read") await requireReader(c, services);
    else await requireBearer(c, services, access === "admin" ? "admin" : "read");
    return handle(c);
  };
}
