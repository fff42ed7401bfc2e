export const PROOF_TASK = {
  id: 'base',
  title: 'Check the base',
  prompt: 'Run setup and validation on the base commit.',
  action: 'verify',
} as const
