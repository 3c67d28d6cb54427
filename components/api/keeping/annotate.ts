import * as pulumi from "@pulumi/pulumi";
import { isWrappedSecret, unwrapSecret } from "../../engine/pulumi/internals.ts";
import { isMap } from "../../spec/index.ts";

type Fields = Record<string, unknown>;

/** A transform's props, with more annotations. Whatever was secret stays so. */
export function annotated(props: Fields, more: Fields): Fields {
  const metadata = edited(props.metadata, (fields) => ({
    ...fields,
    annotations: edited(fields.annotations, (written) => ({ ...written, ...more })),
  }));
  return { ...props, metadata };
}

function edited(value: unknown, edit: (fields: Fields) => Fields): unknown {
  if (pulumi.Output.isInstance<unknown>(value)) return value.apply((known) => edited(known, edit));
  if (!isWrappedSecret(value)) return edit(isMap(value) ? value : {});
  return pulumi.secret(edited(unwrapSecret(value), edit));
}
