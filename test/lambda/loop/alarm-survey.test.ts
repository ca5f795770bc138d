import { surveyAlarms } from '../../../lambda/loop/alarm-survey';

test('turns of the survey follow the alarm of each waiting service once, at under 7 calls a second', async () => {
  const waiting = Array.from({ length: 4000 }, (_, index) => ({
    subject: { type: 'service', cluster: `prod-${index % 4}`, name: `svc-${index}` },
    position: new Date(index - 60_000).toISOString(),
  }));
  let [now, reached, calls] = [0, '', 0];
  const followed = [];
  const withAlarm = (serviceName) => ({
    serviceName,
    deploymentConfiguration: { alarms: { enable: true, alarmNames: [`${serviceName}-5xx`] } },
  });
  const runtime = {
    port: {
      now: () => now,
      async sleep(delay) {
        const until = now + delay;
        await Promise.resolve();
        now = Math.max(now, until);
      },
      async call(_action, { services }) {
        calls++;
        return { services: services.map(withAlarm) };
      },
    },
    awaitingFirstLook: async () => waiting,
    alarms: {
      beginSurvey: async () => reached,
      noteSurveyed: async (position) => {
        reached = position;
      },
      follow: async (alarm) => void followed.push(alarm),
    },
  };

  await surveyAlarms(runtime, Infinity);
  expect(followed.length).toBeLessThan(waiting.length / 2);
  expect(now).toBeLessThan(30_000);
  for (let turn = 0; turn < 3; turn++) await surveyAlarms(runtime, Infinity);

  expect(followed.sort()).toEqual(waiting.map(({ subject }) => `${subject.name}-5xx`).sort());
  expect(calls / (now / 1000)).toBeLessThan(7);
});
