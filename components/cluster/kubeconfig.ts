type Entry = readonly [name: string, fields: object];

/** One cluster, one user, and the context that joins them under the user's name. */
export function kubeconfigWith([cluster, server]: Entry, [user, login]: Entry): object {
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: cluster, cluster: server }],
    users: [{ name: user, user: login }],
    contexts: [{ name: user, context: { cluster, user } }],
    "current-context": user,
  };
}
