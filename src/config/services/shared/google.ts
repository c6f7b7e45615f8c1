// What Google's resources with a `retryConfig` share, in the API, in Config Connector and in Terraform.
import { PROTOBUF_DURATIONS } from '../../../policy/duration-syntax.ts';
import type { ProfileName } from '../../../policy/profiles.ts';
import type { Finding } from '../../../rules/all-rules.ts';
import { type Declaration, type Dialect, fileName } from '../../declaration.ts';
import { camelCase, member, type Tree } from '../../formats/tree.ts';
import type { Context, FieldPaths, Place, ReadResource, Recognize } from '../service.ts';
import { blockErrors, namesIn, openBlockErrors, settingNamesLike } from './blocks.ts';
import { kubernetesObject } from './kubernetes.ts';
import { misplacedErrors } from './misplaced.ts';
import { settingsIn } from './tree-values.ts';

export const GOOGLE_API: Dialect = {
  durations: PROTOBUF_DURATIONS,
  zero: {
    maxAttempts: 'default',
    minBackoff: 'default',
    maxBackoff: 'default',
    maxDoublings: 'default',
    attemptDeadline: 'off',
  },
};

/** Whether a resource's name has the form `projects/P/locations/L/COLLECTION/…`. */
export function isInCollection(resource: Tree, collection: string): boolean {
  return /^projects\/[^/]+\/locations\/[^/]+\/([^/]+)\//.exec(member(resource, 'name')?.text ?? '')?.[1] === collection;
}

/** Recognizes a resource as a Config Connector object of one of these kinds, or in the API's own shape. */
export function googleRecognizer(
  kinds: readonly string[],
  isApiResource: (object: Tree) => boolean,
  read: ReadResource,
): Recognize {
  return (object, _name, context) => {
    const { line } = object;
    const managed = kubernetesObject(object, kinds);
    if (managed) return [read(managed.spec, { name: managed.name, line }, context)];
    if (!isApiResource(object)) return undefined;
    return [read(object, { name: member(object, 'name')?.text ?? fileName(context), line }, context)];
  };
}

/** Terraform's names are in snake case, even if a resource has no field that shows it. */
export function inTerraform(read: ReadResource): ReadResource {
  return (...resource) => {
    const declaration = read(...resource);
    return { ...declaration, settingNames: settingNamesLike('_', declaration.settingNames ?? {}) };
  };
}

function misplacedFields(resource: Tree, fields: readonly string[]): Finding[] {
  return (resource.members ?? [])
    .filter(({ key }) => fields.includes(camelCase(key.trim())))
    .map(({ key, line }) => ({
      code: 'unknown-field',
      message: `${key} has no effect here; move it into the retry config`,
      line,
    }));
}

interface Shape {
  readonly profile: ProfileName;
  readonly fields: FieldPaths;
  /** The fields beside `retryConfig` whose misspelling is an error. */
  readonly outerFields: readonly string[];
}

export function readRetryConfig(
  { profile, fields, outerFields }: Shape,
  resource: Tree,
  { name, line }: Place,
  context: Context,
): Declaration {
  const block = member(resource, 'retryConfig');
  const names = namesIn(fields);
  return {
    name: name.slice(name.lastIndexOf('/') + 1),
    line,
    profile,
    dialect: GOOGLE_API,
    values: settingsIn(block, fields),
    settingNames: settingNamesLike((resource.members ?? []).map(({ key }) => key).join(''), fields),
    findings: [
      ...blockErrors(block, names, fields, context),
      ...openBlockErrors(resource, ['retryConfig', ...outerFields]),
      ...misplacedFields(resource, names),
      ...misplacedErrors(resource, block, 'in the retry config, directly under the resource'),
    ],
  };
}
