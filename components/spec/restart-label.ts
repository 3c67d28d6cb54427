/** Pods that carry it restart when `maintenance.restartedAt` changes. */
export const restartLabel = { "maintenance.keelson.io/restart": "true" } as const;
