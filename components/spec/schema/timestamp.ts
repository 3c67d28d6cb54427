const day = String.raw`(\d{4})-(\d\d?)-(\d\d?)`;
const clock = String.raw`(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?`;
/** As YAML writes it, or as Go prints it: "+0000 UTC", "+0200 +0200". */
const zone = String.raw`Z|([-+])(\d\d):(\d\d)| ([-+])(\d\d)(\d\d) [-+\w]+`;
const timestamp = new RegExp(`^${day}(?:(?:[Tt]| +)${clock}(?:${zone})?)?$`);

/**
 * One spelling, in UTC, for a timestamp as typed and for what Pulumi makes of it without quotes.
 * Undefined for other text and for times that do not exist, both of which Pulumi leaves alone.
 */
export function normaliseTimestamp(written: string): string | undefined {
  const parts = timestamp.exec(written)?.slice(1) as (string | undefined)[] | undefined;
  if (!parts) return undefined;
  const [year, month, date, ...time] = parts.slice(0, 6).map((part = "") => part.padStart(2, "0"));
  const wallClock = `${[year, month, date].join("-")}T${time.join(":")}`;
  const instant = new Date(`${wallClock}Z`);
  // Date would take 30 February for a day in March.
  if (Number.isNaN(instant.getTime()) || !instant.toISOString().startsWith(wallClock)) {
    return undefined;
  }
  const [sign, hours = 0, minutes = 0] = parts.slice(7).filter((part) => part !== undefined);
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
  instant.setUTCMinutes(instant.getUTCMinutes() - offset);
  // Go keeps nanoseconds, and prints no zeros at their end.
  const fraction = `.${(parts[6] ?? "").slice(0, 9)}`.replace(/\.?0*$/, "");
  return instant
    .toISOString()
    .replace(".000", fraction)
    .replace(/T00:00:00Z$/, "");
}
