import { alibaba } from './alibaba.ts';
import { appEngine } from './app-engine.ts';
import { cloudScheduler } from './cloud-scheduler.ts';
import { cloudTasks } from './cloud-tasks.ts';
import { envoyFilter } from './envoy-filter.ts';
import { envoyGateway } from './envoy-gateway.ts';
import { envoy } from './envoy.ts';
import { gatewayApi } from './gateway-api.ts';
import { grpc } from './grpc-service-config.ts';
import { higress } from './higress.ts';
import { istio } from './istio.ts';
import { pubsub } from './pubsub.ts';
import type { Service } from './service.ts';

/** An object belongs to the first of these that recognizes it. */
export const SERVICES: readonly Service[] = [
  cloudScheduler,
  cloudTasks,
  pubsub,
  appEngine,
  grpc,
  envoyFilter,
  envoy,
  istio,
  gatewayApi,
  envoyGateway,
  higress,
  alibaba,
];

export const GCLOUD_COMMANDS = SERVICES.flatMap(({ gcloud }) => gcloud ?? []);
export const TERRAFORM_READERS = new Map(SERVICES.flatMap(({ terraform = {} }) => Object.entries(terraform)));

export const NO_POLICY = 'it holds no retry policy of a service that retryctl reads; see docs/config-files.md';
