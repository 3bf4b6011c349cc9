/* What a kernel's parameters are, for holding them against the arguments of its launch. */
// clang-format off
namespace kdeck_signature {
template <class P> struct Kind {
    static constexpr bool kdeck_pointer = false, kdeck_real = false;
    static constexpr int kdeck_bytes = sizeof(P);
    static constexpr bool kdeck_integer = !__is_class(P);
};
template <class P> struct Kind<P *> { static constexpr bool kdeck_pointer = true, kdeck_real = false, kdeck_integer = false; static constexpr int kdeck_bytes = 8; };
template <class P> struct Kind<P *__restrict__> : Kind<P *> {};
template <> struct Kind<float> { static constexpr bool kdeck_pointer = false, kdeck_real = true, kdeck_integer = false; static constexpr int kdeck_bytes = 4; };
template <> struct Kind<double> { static constexpr bool kdeck_pointer = false, kdeck_real = false, kdeck_integer = false; static constexpr int kdeck_bytes = 8; };
/* A missing parameter suits any argument, since their count has a message of its own. */
struct Missing { static constexpr bool kdeck_pointer = true, kdeck_real = true, kdeck_integer = true; static constexpr int kdeck_bytes = 128; };

template <int Index, class... Ps> struct Nth : Missing {};
template <class P, class... Ps> struct Nth<0, P, Ps...> : Kind<P> {};
template <int Index, class P, class... Ps> struct Nth<Index, P, Ps...> : Nth<Index - 1, Ps...> {};

template <class Kernel> struct Of;
template <class... Ps> struct Of<void (*)(Ps...)> {
    static constexpr int kdeck_count = sizeof...(Ps);
    template <int Index> using At = Nth<Index, Ps...>;
};
}
// clang-format on
