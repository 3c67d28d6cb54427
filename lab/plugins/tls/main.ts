// Stands in for pulumi-tls 5.5.1, as an adapter onto the Terraform provider that it embeds. Keys,
// certificates and the decision to replace or renew all come from that provider.
import { changesBetween } from "../provider/changes.ts";
import {
  containsSecret,
  revealAll,
  secret,
  UNKNOWN,
  type Properties,
} from "../provider/properties.ts";
import type { Context, Saved } from "../provider/provider.ts";
import { serve } from "../provider/serve.ts";
import { shortenLeaf } from "./short-leaves.ts";
import { startTerraformProvider } from "./terraform-process.ts";
import { TerraformResource } from "./terraform-resource.ts";
import type { Block } from "./translate.ts";

const TERRAFORM_TYPES: Record<string, string> = {
  "tls:index/privateKey:PrivateKey": "tls_private_key",
  "tls:index/certRequest:CertRequest": "tls_cert_request",
  "tls:index/selfSignedCert:SelfSignedCert": "tls_self_signed_cert",
  "tls:index/locallySignedCert:LocallySignedCert": "tls_locally_signed_cert",
};

const call = await startTerraformProvider();
const schemas = await call<{ resources: Record<string, { block: Block }> }>("GetSchema", {});

serve({
  version: "5.5.1",
  types: Object.keys(TERRAFORM_TYPES),

  async check(context, inputs) {
    const resource = resourceOf(context);
    await resource.validate(revealAll(inputs));
    const failures = Object.keys(inputs)
      .filter((name) => !resource.inputNames.includes(name))
      .map((property) => ({ property, reason: `${property} is not an input` }));
    return { inputs, failures };
  },

  async diff(context, saved, inputs) {
    const resource = resourceOf(context);
    const prior = stateOf(saved);
    const { state, replaces } = await resource.plan(prior, revealAll(inputs));
    // A renewal changes no input: it shows as a replacing change of `readyForRenewal`.
    const shown = [...resource.inputNames, ...replaces];
    const changes = changesBetween(prior, state).filter(({ property }) => shown.includes(property));
    return { changes, replaces };
  },

  create: (context, inputs) => change(context, null, inputs),
  update: async (context, saved, inputs) => (await change(context, stateOf(saved), inputs)).outputs,

  async refresh(context, saved) {
    const resource = resourceOf(context);
    return outputsOf(resource, await resource.read(stateOf(saved)), saved.inputs);
  },

  // Keys and certificates exist only in the stack's state.
  delete: () => undefined,
});

function resourceOf({ type }: Context): TerraformResource {
  const terraformType = TERRAFORM_TYPES[type] ?? type;
  const schema = schemas.resources[terraformType];
  if (!schema) throw new Error(`KEELSON_LAB_TLS_PROVIDER has no ${terraformType}.`);
  return new TerraformResource(call, terraformType, schema.block);
}

async function change(
  context: Context,
  prior: Properties | null,
  inputs: Properties,
): Promise<Omit<Saved, "inputs">> {
  const resource = resourceOf(context);
  const config = revealAll(inputs);
  const plan = await resource.plan(prior, config);
  let state = context.preview ? plan.state : await resource.apply(prior, plan, config);
  if (!context.preview && prior === null && context.type.endsWith(":LocallySignedCert")) {
    state = shortenLeaf(state, process.env.KEELSON_LAB_LEAF_SECONDS, new Date());
  }
  const id = state.id === UNKNOWN ? "" : (state.id as string);
  return { id, outputs: outputsOf(resource, state, inputs) };
}

function stateOf({ id, outputs }: Saved): Properties {
  return { ...revealAll(outputs), id };
}

/** A secret input makes only the output of the same name secret, so certificates stay public. */
function outputsOf(resource: TerraformResource, state: Properties, inputs: Properties): Properties {
  const entries = Object.entries(state).filter(([name]) => name !== "id");
  return Object.fromEntries(
    entries.map(([name, value]) => {
      const hidden = resource.secretNames.includes(name) || containsSecret(inputs[name]);
      return [name, hidden ? secret(value) : value];
    }),
  );
}
