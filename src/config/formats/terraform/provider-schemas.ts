// What the providers' schemas say of the resources that are read.

/** Blocks in which Terraform takes only single values, under their exact names. */
export const RETRY_BLOCKS = new Set(['retry_config', 'retry_policy', 'dead_letter_policy']);

/** Blocks, as opposed to attributes that hold a map. Terraform's JSON writes both alike. */
export const NESTED_BLOCKS = new Set([
  ...RETRY_BLOCKS,
  ...'http_target app_engine_http_target pubsub_target oidc_token oauth_token'.split(' '),
]);

export const NUMBER_FIELDS = new Set(['retry_count', 'max_attempts', 'max_doublings', 'max_delivery_attempts']);
