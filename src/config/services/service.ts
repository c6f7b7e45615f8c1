import type { SettingName } from '../../policy/policy.ts';
import type { ProfileName } from '../../policy/profiles.ts';
import type { Declaration, Dialect, Source, Value } from '../declaration.ts';
import type { Tree } from '../formats/tree.ts';
import type { Unreadable } from '../formats/unreadable-error.ts';

/** Each setting's name in a service's retry block, in camel case. A dot leads into a nested block. */
export type FieldPaths = Partial<Record<SettingName, string>>;

/** The file being read, and what a service may ask about the other services. */
export interface Context extends Source {
  /** The settings that a name from another service or tool may stand for. */
  readonly settingsMeantBy: (name: string) => readonly SettingName[];
  /** Otherwise, a file that cannot be parsed gets no message unless it seems to hold a policy. */
  readonly mustHoldPolicy?: boolean;
  /** Is told of a part of the file that seems to hold a policy, and cannot be read. */
  readonly onUnread?: (fault: Unreadable) => void;
}

/** What a policy is called, and where it starts. */
export type Place = Pick<Declaration, 'name' | 'line'>;

export type ReadResource = (resource: Tree, place: Place, context: Context) => Declaration;

/** For a type of resource that need not hold a policy. */
export type ReadAnyResource = (...args: Parameters<ReadResource>) => Declaration | undefined;

/** Undefined if the object is not the service's. `name` is the object's own, or that of the nearest one around it. */
export type Recognize = (object: Tree, name: string, context: Context) => Declaration[] | undefined;

/** One of the services whose fragments look alike, and are told apart by the names in them. */
export interface Candidate {
  readonly profile: ProfileName;
  /** Such as `a job`. */
  readonly noun: string;
}

/** A Google API's resource that has a `retryConfig`. */
export interface RetryConfigResource extends Candidate {
  readonly fields: FieldPaths;
  /** A field beside `retryConfig` that only this resource has. */
  readonly distinctiveField?: string;
  readonly read: ReadResource;
}

/** Flags other than the retry flags. */
export interface GcloudFlagSet {
  readonly both: readonly string[];
  readonly create?: readonly string[];
  readonly update?: readonly string[];
  /** The flags for which `update` has a `--clear-` flag. It has one for each of `settings` too. */
  readonly clearable?: readonly string[];
}

/** A service's `gcloud … create` and `gcloud … update`. */
export interface GcloudCommands extends Candidate {
  /** The two words after `gcloud`. */
  readonly path: readonly [string, string];
  readonly dialect: Dialect;
  /** The settings that every command has a flag for. */
  readonly settings: readonly SettingName[];
  /** Those whose flags are listed under `kinds`, because only some kinds have them. */
  readonly kindSettings?: readonly SettingName[];
  readonly flags: GcloudFlagSet;
  /** If a word after the verb says what kind of resource it is: the further flags of each kind. */
  readonly kinds?: Readonly<Record<string, GcloudFlagSet>>;
  /** Those of the flags that take no value. */
  readonly switches?: readonly string[];
  /** If this is set, a command that has none of these flags, or a misspelling of one, holds no policy. */
  readonly policyFlags?: readonly string[];
  /** Names that people try for a flag, each with the right one. */
  readonly guesses?: Readonly<Record<string, string>>;
  /** Flags besides the settings' that show a flags file to be for these commands. */
  readonly distinctiveFlags?: readonly string[];
  /** Adds what the other flags say. A word that could be any flags is given under the empty name. */
  readonly complete?: (
    declaration: Declaration,
    given: ReadonlyMap<string, Value>,
    kind: string | undefined,
  ) => Declaration;
}

/** Everything about one source of policies. Leave out the forms that it does not have. */
export interface Service {
  /** What holds its policy, as messages call it. */
  readonly title: string;
  readonly fields: FieldPaths;
  /** In a folder, a YAML or JSON file is parsed only if it matches some service's prefilter, ignoring case. */
  readonly prefilter: RegExp;
  /** Is offered every object in YAML and JSON, outermost first. */
  readonly recognize: Recognize;
  /** An object that it recognizes may hold further policies. */
  readonly nests?: boolean;
  /** Is offered the top object of a file that the user named, if no service recognizes it. */
  readonly recognizeFragment?: Recognize;
  readonly retryConfigResource?: RetryConfigResource;
  /** By resource type. */
  readonly terraform?: Readonly<Record<string, ReadAnyResource>>;
  readonly gcloud?: GcloudCommands;
}
