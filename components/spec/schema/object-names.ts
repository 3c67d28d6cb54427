import type { z } from "zod";
import { quote } from "../problems.ts";
import { listOf, text } from "./fields.ts";

export interface ObjectName {
  readonly text: string;
  readonly kind: string;
  readonly group: string | undefined;
  readonly namespace: string | undefined;
  readonly name: string;
}

interface Identified {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: unknown };
}

const form =
  /^([A-Z][-A-Za-z\d]*)(?:\.([a-z\d][-a-z\d.]*))?(?:\/([a-z\d][-a-z\d]*))?\/(?!\.\.?$)([^/%*\s\p{Cc}]+)$/u;

export const objectNames: z.ZodType<ObjectName[]> = listOf(
  text((written, refuse): ObjectName => {
    const [text, kind, group, namespace, name] = form.exec(written.trim()) ?? [];
    if (text === undefined || kind === undefined || name === undefined) {
      return refuse(
        `${quote(written)} is not the name of one object. Write KIND/NAME or KIND/NAMESPACE/NAME, as in Namespace/shop or PersistentVolumeClaim/shop/data.`,
      );
    }
    return kind === "Namespace" && /^(default|kube-(system|public|node-lease))$/.test(name)
      ? refuse(`${quote(written)} is one of Kubernetes' own namespaces. Remove it.`)
      : { text, kind, group, namespace, name };
  }),
);

const orDefault = (namespace: unknown): unknown => [namespace, "default"].find(Boolean);

export function isNamedBy(named: ObjectName, { apiVersion, kind, metadata }: Identified): boolean {
  const group = apiVersion.includes("/") ? apiVersion.replace(/\/.*/, "") : "core";
  return (
    kind === named.kind &&
    group === (named.group ?? group) &&
    metadata.name === named.name &&
    orDefault(metadata.namespace) === orDefault(named.namespace)
  );
}

/** Whether the object is the one that is named, or lies in it. */
export function isDeletedWith(named: ObjectName, object: Identified): boolean {
  const namespace = { apiVersion: "v1", kind: "Namespace" };
  const { namespace: name } = object.metadata;
  return (
    isNamedBy(named, object) ||
    (typeof name === "string" && isNamedBy(named, { ...namespace, metadata: { name } }))
  );
}
