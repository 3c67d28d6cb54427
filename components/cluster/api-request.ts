// One call to the Kubernetes API from the machine that runs Pulumi.

export interface Request {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  readonly path: string;
  readonly contentType?: string;
  readonly body?: string;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
}

/** Fails if the API was not reached. */
export type Send = (request: Request) => Promise<Answer>;
