/** The variables that make an AWS client sign with dummy credentials, and never ask the metadata service for others. */
export const LOCAL_KEYS = {
  AWS_ACCESS_KEY_ID: 'local',
  AWS_SECRET_ACCESS_KEY: 'local',
  AWS_EC2_METADATA_DISABLED: 'true',
} as const;
