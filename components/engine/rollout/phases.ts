/**
 * The roll of what is healthy, in order. Up to "workers", a phase takes the control-plane nodes one at a
 * time. "workers" takes all that workers have of those phases, in waves. "maintenance" takes one feature
 * after another over the control-plane nodes and then the waves.
 */
export const phases = [
  "requests",
  "api-clients",
  "container-runtime",
  "datastore",
  "api",
  "controllers",
  "node-agents",
  "api-address",
  "workers",
  "maintenance",
] as const;

export type Phase = (typeof phases)[number];
