import { Hono, type MiddlewareHandler } from "hono";
import { csrf } from "hono/csrf";
import { HTTPException } from "hono/http-exception";
import { BASIC_CHALLENGE } from "../access/tokens.js";
import { ApiError, toApiError } from "../http/errors.js";
import { registryUrlOf } from "../http/registry-url.js";
import type { Submit } from "../publishers/submit.js";
import type { Services } from "../services.js";
import { serveAsset } from "./assets.js";
import { showEntry } from "./entry/handlers.js";
import { ErrorPage } from "./error-page.js";
import { createLinks } from "./links.js";
import { showOverview } from "./overview/handlers.js";
import { type PageContext, type PageEnv, render, visitor } from "./respond.js";
import { showSearch } from "./search/handlers.js";
import { createChecker } from "./site/checker.js";
import { checkSite, lookUpSite, showSite, submitSite } from "./site/handlers.js";
import { visitorOf } from "./visitor.js";

/** The web pages. Mount them last: they answer a browser's request for any path that nothing else took. */
export function createPages(services: Services, submit: Submit): Hono<PageEnv> {
  const { settings, log } = services;
  const check = createChecker(services);
  const admit = admission(services);
  const sameOrigin = csrf({ origin: (origin, c) => origin === new URL(registryUrlOf(c, settings)).origin });

  return new Hono<PageEnv>()
    .get("/assets/:name", serveAsset)
    .get("/", admit, (c) => showSearch(c, services))
    .get("/entry/:identifier", admit, (c) => showEntry(c, services, c.req.param("identifier")))
    .get("/sites", admit, (c) => lookUpSite(c, services))
    .get("/sites/:source", admit, (c) => showSite(c, services, c.req.param("source")))
    .get("/sites/:source/check", (c) => c.redirect(createLinks(settings.publicUrl).site(c.req.param("source"))))
    .post("/sites/:source/check", sameOrigin, admit, (c) => checkSite(c, services, c.req.param("source"), check))
    .post("/sites/:source/submit", sameOrigin, admit, (c) => submitSite(c, services, c.req.param("source"), submit))
    .get("/overview", admit, (c) => showOverview(c, services))
    .get("/sign-in", admit, (c) => signIn(c, services))
    .get("*", async (c, next) => {
      if (c.req.header("accept")?.includes("text/html")) throw new ApiError(404, "no page has this address");
      await next();
    })
    .onError((error, c) => {
      const isCrossSite = error instanceof HTTPException && error.status === 403;
      const { status, message, headers } = isCrossSite
        ? new ApiError(403, "the form was sent from another site")
        : toApiError(error, log);
      for (const [name, value] of Object.entries(headers)) c.header(name, value);
      return render(c, services, <ErrorPage status={status} message={message} />, status);
    });
}

function admission(services: Services): MiddlewareHandler<PageEnv> {
  return async (c, next) => {
    c.set("visitor", await visitorOf(c, services));
    const { token } = visitor(c);
    if (services.settings.private && !token) throw challenge("this registry is private");
    if (services.settings.private && token?.scope !== "read" && token?.scope !== "admin") {
      throw new ApiError(403, "this needs a token of scope read");
    }
    await next();
  };
}

/** The challenge makes the browser ask for a token, which it then sends with every page. */
function signIn(c: PageContext, { settings }: Services): Response {
  if (!visitor(c).operator) throw challenge("this needs a token of scope admin");
  return c.redirect(createLinks(settings.publicUrl).to("/overview"));
}

function challenge(message: string): ApiError {
  return new ApiError(401, message, { headers: { "www-authenticate": BASIC_CHALLENGE } });
}
