declare module 'pgpass' {
  export default function pgpass(connection: unknown, done: (password: string | undefined) => void): void;
}
