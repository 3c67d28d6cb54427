import { z } from "zod";
import { type RotatingKey, rotationStages, type RotationStep } from "../rotation.ts";
import { section, wholeNumber } from "./fields.ts";

export const stepFields = {
  generation: wholeNumber(1, 100).describe("The key to move to. A cluster starts with 1."),
  stage: z.enum(rotationStages).describe("How far to go. Generation 1 has only `retire`."),
};

// The fields have no defaults: half an entry could mean `retire`, which deletes a key.
const step = section(stepFields).prefault({ generation: 1, stage: "retire" });

export const rotation = section({
  ca: step.describe("The cluster's CA."),
  etcdCa: step.describe("etcd's CA."),
  frontProxyCa: step.describe("The front proxy's CA."),
  serviceAccountKey: step.describe("The key that signs service-account tokens."),
  encryptionKey: step.describe("The key that encrypts Secrets in etcd."),
} satisfies Record<RotatingKey, z.ZodType<RotationStep>>);
