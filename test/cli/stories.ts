/** web:2 succeeds at T behind a balancer, and the story goes on with `then`, which may be a generator. */
export const serving = (then, trafficSpec = {}, { name = 'web', ...spec } = {}) =>
  function* (ecs) {
    const loadBalancing = { groups: [ecs.targetGroup({ name })] };
    const web = ecs.runningService({ name, desired: 10, loadBalancing, ...spec });
    const traffic = ecs.traffic(web, trafficSpec);
    yield web.deploy();
    yield* then({ web, traffic }) ?? [];
  };

/** Deploys a service of 2 tasks, and does nothing more. */
export const oneDeployment = (rules = {}, spec = {}) =>
  function* (ecs) {
    yield ecs.runningService({ name: 'web', desired: 2, ...spec }).deploy(rules);
  };
