// Stands in for the SDK's credential chain in the handlers' bundles. Lambda gives a function its role's credentials in the
// environment, and the rest of the chain (profiles, SSO, STS, instance metadata) is a seventh of each bundle.
export { fromEnv as defaultProvider } from '@aws-sdk/credential-provider-env';
