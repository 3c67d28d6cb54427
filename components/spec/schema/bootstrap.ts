import { z } from "zod";
import { quote } from "../problems.ts";
import { mapOf, section, text } from "./fields.ts";
import { readDnsLabel } from "./names.ts";

const tokenName = text((name, refuse) => readDnsLabel(name, refuse, "a token's name"));

const timeWithZone = z.iso.datetime({ offset: true });

/** In UTC and whole seconds, so that another spelling keeps the token. */
const time = text((written, refuse) =>
  timeWithZone.safeParse(written).success
    ? new Date(written).toISOString().replace(/\.\d+Z$/, "Z")
    : refuse(
        `${quote(written)} is not a time with a zone. Write it in quotes, as in "2030-01-31T18:00:00Z".`,
      ),
);

export const bootstrapTokens = mapOf(
  tokenName,
  section({
    expiresAt: time.describe(
      "When the token stops working, in RFC 3339 and in quotes. A new time makes a new token.",
    ),
  }),
);
