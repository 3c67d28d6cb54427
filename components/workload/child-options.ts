import type { ComponentResourceOptions, CustomResourceOptions, Resource } from "@pulumi/pulumi";

/** The SDK passes a component's providers on to its children, but neither dependsOn nor deletedWith. */
export function childOptions(
  parent: Resource,
  { dependsOn, deletedWith }: ComponentResourceOptions,
): CustomResourceOptions {
  return { parent, dependsOn, deletedWith };
}
