/** web:2 succeeds at T behind a balancer, and the story goes on with `then`, which may be a generator. */
export const serving = (then, trafficSpec = {}, spec = {}) =>
  function* (ecs) {
    const loadBalancing = { groups: [ecs.targetGroup({ name: 'web' })] };
    const web = ecs.runningService({ name: 'web', desired: 10, loadBalancing, ...spec });
    const traffic = ecs.traffic(web, trafficSpec);
    yield web.deploy();
    yield* then({ web, traffic }) ?? [];
  };
