// The types of printed text. Every pointer is a `char *`, and every structure or array a blob.
#pragma once

typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef __int128 i128;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef unsigned __int128 u128;
typedef float f32;
typedef double f64;
typedef char *pointer;

// For memory that may hold another type.
#define LOOSE(T) typedef T __attribute__((may_alias)) loose_##T
LOOSE(i8);
LOOSE(i16);
LOOSE(i32);
LOOSE(i64);
LOOSE(i128);
LOOSE(u8);
LOOSE(u16);
LOOSE(u32);
LOOSE(u64);
LOOSE(u128);
LOOSE(f32);
LOOSE(f64);
LOOSE(pointer);
#undef LOOSE

template <u64 size, u64 alignment> struct __attribute__((may_alias)) alignas(alignment) blob { u8 bytes[size]; };
template <class T> struct __attribute__((may_alias)) pair { T re, im; };
template <u64 count> struct pointers { pointer words[count]; };
// By the rules of aliasing, the values of two different numbers never overlap.
template <class T, int number> struct in_object { T value; };
#define IN_OBJECT(T, number) decltype(in_object<T, number>())

#define PAIR(T) typedef pair<T> pair_##T
PAIR(i8);
PAIR(i16);
PAIR(i32);
PAIR(i64);
PAIR(i128);
PAIR(u8);
PAIR(u16);
PAIR(u32);
PAIR(u64);
PAIR(u128);
PAIR(f32);
PAIR(f64);
#undef PAIR

// The operators of reductions and atomics.
struct Add {};
struct Multiply {};
struct Minimum {};
struct Maximum {};
struct And {};
struct Or {};
struct Xor {};
struct Nand {};
struct Equal {};
struct Replace {};
