import { pbkdf2Sync } from 'node:crypto';

const EMAIL = /^([a-z]+)+@example$/;

export function validateEmail(address: string): boolean {
  return EMAIL.test(address); // regexp
}

export function hashPassword(password: string): string {
  const key = pbkdf2Sync(password, 'salt', 80_000, 32, 'sha256'); // synchronous
  return key.toString('hex');
}
