/** Pods with this label restart when `maintenance.restartedAt` changes. */
export const restartLabel = { "maintenance.keelson.io/restart": "true" } as const;
