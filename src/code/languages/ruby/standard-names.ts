// The names that Ruby itself declares.
import { words } from '../natives.ts';

export const CORE_CONSTANTS: ReadonlySet<string> = words(`
  ArgumentError Array BasicObject Class Comparable Data Dir ENV Encoding Enumerable Enumerator Exception FalseClass File
  Float Hash IO Integer Kernel Marshal Math Method Module Mutex NameError NilClass NoMethodError NotImplementedError
  Numeric Object Proc Process Range Rational Regexp RuntimeError Set StandardError String Struct Symbol Thread Time
  TrueClass TypeError`);

/** Their first argument names a method of their receiver. */
export const SENDERS: ReadonlySet<string> = words('__send__ public_send send try try!');
export const REFLECTORS: ReadonlySet<string> = words('method public_method respond_to?');

export const VISIBILITIES: ReadonlySet<string> = words(
  'module_function private private_class_method private_constant protected public public_class_method',
);

/** They run their block with another `self`. */
export const EVALUATORS: ReadonlySet<string> = words(`
  class_eval class_exec define_method define_singleton_method instance_eval instance_exec module_eval module_exec new`);

export const RETURNS_RECEIVER: ReadonlySet<string> = words('clone dup freeze itself tap');
